"""Opening images: folders, zips, tables that name files, IDX files and .npz files."""
