//! Hands each step's event to the project's own hooks. It runs hooks, never steps.
