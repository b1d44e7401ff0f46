"""Until the claims import it from its new place."""

from mazeclaims.models.stitch import stitched

__all__ = ["stitched"]
