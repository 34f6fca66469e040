//! Tests of the real binary, in one crate so that they link once.

mod discovery;
mod documents;
mod languages;
mod sandbox;
