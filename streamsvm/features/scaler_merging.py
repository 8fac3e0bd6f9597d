"""One scaler from several, and what that does to each one's standardised values."""

from collections.abc import Sequence

import numpy as np

from streamsvm.features.alignment import Array, SlotMean, padded
from streamsvm.features.scaler import FEATURE, SHAPE, Scaler
from streamsvm.store.merging import Parts

CLIP, _, _, CENTRED_SIZE = SHAPE
MOST_STRETCH = 4.0  # a part whose scale is further off than this saw too few values to be trusted


def merge_scalers(
    scaler: Scaler, base: Scaler, parts: Parts, all_slots: Sequence[Array], width: int
) -> None:
    """Each feature goes on from the part that knows it best, with the mean centre and gain of
    those that scale it the same way."""
    rows, audited_rows = parts.total("rows", base), parts.total("audited_rows", base)
    table = padded(base.table, width).copy()
    merged, best = table.view(FEATURE).ravel(), np.zeros(width)
    met = []
    for part, slots, share in zip(parts, all_slots, parts.shares, strict=True):
        own = _features(part, len(slots))
        changed = own != _features(base, len(slots))
        own, slots = own[changed], slots[changed]
        own["since"] += np.where(own["watch"], rows - part.rows, audited_rows - part.audited_rows)
        say = share * (own["count"] + own["seen"])
        better = say > best[slots]
        merged[slots[better]], best[slots[better]] = own[better], say[better]
        met.append((own, slots, say))

    centre, spread = SlotMean(width), SlotMean(width)
    met = [(own, at, say * (own["centred"] == merged["centred"][at])) for own, at, say in met]
    for own, slots, say in met:
        centre.add(slots, own["centre"], say * own["gain"])
    merged["centre"] = np.where(best > 0, centre.result(), merged["centre"])
    for own, slots, say in met:  # a mean of logarithms, which one wild part cannot upset
        apart = (own["centre"] - merged["centre"][slots]) / CENTRED_SIZE
        spread.add(slots, np.log(np.hypot(1 / own["gain"], apart)), say)
    merged["gain"] = np.where(best > 0, np.exp(-spread.result()), merged["gain"])
    scaler.table, scaler.rows, scaler.audited_rows = table, rows, audited_rows
    scaler.restored()


def rescaling(part: Scaler, merged: Scaler, slots: Array) -> tuple[Array, Array]:
    """The stretch and the shift of an `Alignment`."""
    own, new = _features(part, len(slots)), merged.named()[slots]
    stretch = np.minimum(own["gain"], MOST_STRETCH * new["gain"])
    stretch /= np.where(new["gain"] > 0, new["gain"], 1.0)
    typical = np.where(own["centred"], own["centre"], new["centre"])
    z_own, z = (np.clip((typical - f["centre"]) * f["gain"], -CLIP, CLIP) for f in (own, new))
    return stretch, z_own - stretch * z


def _features(scaler: Scaler, size: int) -> Array:
    return padded(scaler.table, size).view(FEATURE).ravel()
