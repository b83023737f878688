package dev.tapwright.companion.protocol;

/** What a client left with its token. */
public final class Session {
    public final String identity;
    public final int idleSeconds;

    public Session(String identity, int idleSeconds) {
        this.identity = identity;
        this.idleSeconds = Math.max(60, Math.min(3600, idleSeconds));
    }
}
