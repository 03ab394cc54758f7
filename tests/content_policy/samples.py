"""Made-up secrets, assembled from parts so that no scanner mistakes them for real ones."""

RUN = "Zq7Xw2Lm9Rt4Vb6Nc1Hk8Jd3Fs5Gp0Ya"
AWS_KEY = "AKIA" + "ZQ7XW2LM9RT4VB6N"

KEYS = [
    AWS_KEY,
    "AIza" + RUN + "abc",
    "ya29." + RUN,
    "sk-ant-api03-" + RUN + "-_" + RUN,
    "sk-proj-" + RUN,
    "sk-" + RUN + RUN[:16],
    "hf_" + RUN,
    "gsk_" + RUN,
    "xai-" + RUN,
    "ghp_" + RUN + "abcd",
    "github_pat_11" + RUN + "_" + RUN,
    "glpat-" + RUN[:20],
    "xoxb-" + "1234567890-" + RUN,
    "sk_live_" + RUN,
    "npm_" + RUN + "abcd",
    "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjMifQ." + RUN,
    "-----BEGIN RSA PRIVATE" + f" KEY-----\n{RUN}\n{RUN}\n-----END RSA PRIVATE KEY-----",
]
"""Each is known by its own shape."""

FORMS = [
    "Authorization: Bearer {}",
    "authorization: Basic {}",
    "curl -H 'Authorization: token {}' localhost",
    "got bearer {} from the cache",
    "Cookie: theme=dark; sid={}",
    "postgres://app:{}@db:5432/shop",
    "redis://:{}@cache",
    "https://me:{0}@{0}@example.test/path",
    "s3://me:{0}/{0}@bucket",
    "PASSWORD={}",
    "export DB_PASSWORD='two {}'",
    'PGPASSWORD="two {}" psql',
    "password: {}",
    '{{"password": "{}"}}',
    "{{'client_secret': '{}'}}",
    "aws_secret_access_key = {}",
    "x-api-key: {}",
    "GITHUB_TOKEN={}",
    "SECRET_KEY_BASE={}",
    "OPENAI_KEY={}",
    "db_pass: {}",
    "Server=db;Uid=me;Pwd={};",
    "https://example.test/v1?key={}&x=1",
    "login --password {}",
    "curl -s -u me:{} localhost",
    "sk-{}",
    "first line\nsk-{}",
    "-----BEGIN PRIVATE" + " KEY-----\n{}",
]
"""Each makes a secret of whatever fills it."""
