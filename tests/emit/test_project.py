import subprocess

import pytest

from spanloom.emit.hook import project_of
from tests.emit.support import event, run_hook
from tests.support.programs import need


def git(folder, *words):
    who = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([need("git"), "-C", folder, *who, *words], check=True, capture_output=True)


@pytest.fixture
def repo(tmp_path):
    git(tmp_path, "init", "my repo")
    return tmp_path / "my repo"


@pytest.mark.parametrize(
    ("url", "project"),
    [
        ("https://example.com/acme/shop.git", "acme/shop"),
        ("https://example.com/acme/shop.git/", "acme/shop"),
        ("git@example.com:acme/shop.git", "acme/shop"),
        ("work:acme/shop", "acme/shop"),
        ("ssh://git@example.com:2222/group/team/shop.git", "team/shop"),
        ("https://ann:SECRET@example.com/shop.git", "shop"),
        ("https://ann:SE/C@R#ET@example.com/acme/shop", "acme/shop"),
        ("https://example.com/acme/shop.git?token=SECRET", "acme/shop"),
        ("https://example.com/acme/shop.git?user=ann@example.com&token=a/SECRET", ""),
        ("https://ann:SECRET@example.com", ""),
        ("https://org@example.com/org/acme/_git/shop", "acme/shop"),
        ("/home/ann/shop.git", ""),
    ],
)
def test_the_project_is_the_remotes_owner_and_name(url, project, repo):
    git(repo, "remote", "add", "fork", "https://example.com/other/thing")
    git(repo, "remote", "add", "origin", url)
    assert project_of(str(repo)) == project


def test_without_origin_the_first_remote_counts_however_the_file_is_saved(repo):
    assert project_of(str(repo)) == ""
    lines = [
        '\ufeff[Remote "up"]',
        "\tpushurl = a:wrong/one",
        "\t# url = a:old/one",
        '\tURL="a:acme/shop" ; ours',
    ]
    (repo / ".git" / "config").write_bytes("\r\n".join(lines).encode())
    assert project_of(str(repo)) == "acme/shop"


def test_the_hook_finds_it_from_deep_in_a_worktree_and_else_takes_the_default(repo, tmp_path, receiver):
    git(repo, "remote", "add", "origin", "https://ann:SECRET@example.com/acme/shop.git")
    git(repo, "commit", "--allow-empty", "-m", "first")
    git(repo, "worktree", "add", str(tmp_path / "tree"))
    (tmp_path / "tree" / "src").mkdir()
    for folder in (tmp_path / "tree" / "src", "/"):
        run_hook(event(cwd=str(folder)), "--endpoint", receiver.url, env={"SPANLOOM_PROJECT": "misc"})
    assert [span.resource["openinference.project.name"] for span in receiver.wait(2)] == ["acme/shop", "misc"]
    assert b"SECRET" not in b"".join(receiver.bodies("/v1/traces"))
