"""What one policy makes of each attribute key."""

from collections.abc import Sequence

from spanloom_processors.content_policy.families import Family, Form, family_of
from spanloom_processors.content_policy.memo import Memo
from spanloom_processors.content_policy.rules import OTHER


class Keys:
    def __init__(self, shown: Memo[str, str], allowed: Sequence[str], ever_dropped: int) -> None:
        self.shown = shown
        """The key as it is forwarded: a key can hold a secret too."""
        self.family: Memo[str, Family] = Memo(lambda key: family_of(key, allowed))
        self.harmless: Memo[str, bool] = Memo(self._is_harmless)
        """Whether, for every sender, its value is only masked and cut."""
        self._ever_dropped = ever_dropped

    def _is_harmless(self, key: str) -> bool:
        family = self.family[key]
        kept = family.needs in (0, OTHER) and not family.needs & self._ever_dropped
        return kept and family.form in (Form.TEXT, Form.NAME, Form.ID) and self.shown[key] == key
