"""The folded-away options of a comparison. Each form writes what it spells into the workspace."""
