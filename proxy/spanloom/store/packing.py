"""Log entries and session state are stored as LZ4 blocks.

A stored byte is copied many times on its way to disk and back, and packing costs less than those copies.
"""

from collections.abc import Callable
from functools import partial

import lz4.block

pack: Callable[[bytes], bytes] = partial(lz4.block.compress, mode="fast", acceleration=8)
unpack: Callable[[bytes], bytes] = lz4.block.decompress
