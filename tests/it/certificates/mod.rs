//! Tests: certificates.
