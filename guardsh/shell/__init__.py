"""guardsh in bash's place: its command line, the question, approvals and the exec."""
