"""Every way of looking at a Result or a model, a file each. `kit` has what several of them share."""
