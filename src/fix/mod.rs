//! Plans the edits that install the three layers; one place writes them.
