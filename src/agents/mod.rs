//! Approximate methods, each behind the policy interface.
