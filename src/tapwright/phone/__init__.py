"""The promises, kept once for every caller: waiting, acting, the lock gate, ownership, secrets and events."""
