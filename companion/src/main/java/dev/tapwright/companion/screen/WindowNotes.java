package dev.tapwright.companion.screen;

import dev.tapwright.companion.protocol.Recent;

/**
 * What never changes about a window, by its id, which Android does not use twice. Knowing the owner spares a call into
 * the app, so Back and Home still work when that app has frozen.
 */
final class WindowNotes {
    private final Recent<Integer, String> owners = new Recent<>(64);
    private final Recent<Integer, String> activities = new Recent<>(64);

    synchronized String owner(int window) {
        return owners.get(window);
    }

    synchronized void setOwner(int window, String owner) {
        owners.put(window, owner);
    }

    synchronized String activity(int window) {
        return activities.get(window);
    }

    synchronized void setActivity(int window, String activity) {
        activities.put(window, activity);
    }
}
