//! What observations are worth.
