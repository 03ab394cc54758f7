"""Rates from `genai-prices`. Importing this module loads its table, which is slow.

Within one model, variant, price period and long-context tier, the library's price is linear in the token
counts. So it prices a few made-up calls once, and the differences between them are the rates. Which price
applies, and what a missing one falls back to, stay the library's business.
"""

from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Final

from genai_prices.data_snapshot import DataSnapshot, get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, Provider, TieredPrices, Usage

from spanloom_processors.cost.names import is_later_version, readings
from spanloom_processors.cost.rates import MILLION, Rates, Tariff
from spanloom_processors.events import Labels

_PROVIDERS: Final = get_snapshot().providers
_ORDINARY: Final = frozenset({"standard", "default", "auto", "normal", "on_demand"})
_CACHED: Final = 1024


class _Listing:
    """One model of one provider."""

    def __init__(self, provider: Provider, model: ModelInfo, guessed: bool) -> None:
        self.provider, self.model, self.guessed = provider, model, guessed
        dated = [] if isinstance(model.prices, ModelPrice) else model.prices
        self.constraints = [price.constraint for price in dated if price.constraint]
        self.constraints += [price.constraint for price in model.price_variants or () if price.constraint]
        self.tariffs: dict[tuple[Labels, tuple[bool, ...]], Tariff] = {}

    def tariff(self, variant: Labels, when: datetime) -> Tariff:
        key = variant, tuple(constraint.active(when) for constraint in self.constraints)
        if key not in self.tariffs:
            if len(self.tariffs) >= 32:  # senders choose the variants
                self.tariffs.clear()
            self.tariffs[key] = self._measure(dict(variant), when)
        return self.tariffs[key]

    def _measure(self, variant: dict[str, str], when: datetime) -> Tariff:
        if variant.get("service_tier") == "batch":  # Anthropic's way to say it
            variant["processing"] = variant.pop("service_tier")
        price = self._price(variant, when)
        listed = [value for value in vars(price).values() if value is not None]
        if listed and price.input_mtok is None and price.output_mtok is None:
            return ()  # billed by the second or the page, which tokens do not tell
        unlisted = not _ORDINARY.issuperset(variant.values()) and price == self._price({}, when)
        starts = {tier.start for value in listed if isinstance(value, TieredPrices) for tier in value.tiers}
        return tuple(
            (above, _rates(price, max(above + 1, 1), self.guessed or unlisted))
            for above in sorted({-1, *starts}, reverse=True)
        )

    def _price(self, variant: dict[str, str], when: datetime) -> ModelPrice:
        return self.model.calc_price(
            Usage(), self.provider, genai_request_timestamp=when, price_context=variant
        ).model_price


def tariff(model: str, provider: str, variant: Labels, seconds: int) -> Tariff:
    """Empty where the table has no price."""
    listing = _listing(model, provider)
    return listing.tariff(variant, datetime.fromtimestamp(seconds, UTC)) if listing else ()


@lru_cache(_CACHED)
def _listing(model: str, provider: str) -> _Listing | None:
    # A snapshot remembers every name that it was ever asked for, so each is used once.
    snapshot = DataSnapshot(_PROVIDERS, from_auto_update=False)
    for name, provider_id, guessed in readings(model, provider):
        try:
            seller, found = snapshot.find_provider_model(name, None, provider_id, None)
        except LookupError:
            continue
        # An entry that matches by prefix takes any successor's name too, even one that cannot exist.
        if not (is_later_version(name, found.id) and found.is_match(f"{found.id}-99")):
            return _Listing(seller, found, guessed)
    return None


def _rates(price: ModelPrice, prompt: int, guessed: bool) -> Rates:
    """The rates in the tier of a prompt this long."""

    def ask(input_tokens: int = prompt, **tokens: int) -> Decimal:
        return price.calc_price(Usage(input_tokens=input_tokens, **tokens))["total_price"] * MILLION

    request, plain = ask(0), ask()
    fresh = (plain - request) / prompt
    return Rates(
        input=float(fresh),
        cache_read=float(ask(cache_read_tokens=1) - plain + fresh),
        cache_write=float(ask(cache_write_tokens=1, cache_write_5m_tokens=1) - plain + fresh),
        cache_write_1h=float(ask(cache_write_tokens=1, cache_write_1h_tokens=1) - plain + fresh),
        output=float(ask(output_tokens=1) - plain),
        reasoning=float(ask(output_tokens=1, output_reasoning_tokens=1) - plain),
        request=float(request),
        guessed=guessed,
    )
