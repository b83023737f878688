package dev.tapwright.companion.notifications;

import android.util.Log;
import java.util.function.Supplier;

/** Reads what another app has made. It can fail to unparcel, and must cost no more than itself. */
final class Foreign {
    private Foreign() {}

    /** Null if it cannot be read. */
    static <T> T read(Supplier<T> value) {
        try {
            return value.get();
        } catch (RuntimeException | LinkageError | VirtualMachineError unreadable) {
            Log.w("Tapwright", "Part of a notification or a media session could not be read", unreadable);
            return null;
        }
    }
}
