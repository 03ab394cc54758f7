"""The store that replicas share. It needs the extra `postgres`; `store.opening` imports it when asked for."""
