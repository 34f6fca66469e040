//! Renders an audit. Each format shows the same findings.
