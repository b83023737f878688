package dev.tapwright.companion.bridge;

import android.graphics.Bitmap;
import android.graphics.ColorSpace;
import android.hardware.HardwareBuffer;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowNativeBitmap;

/** Robolectric's hardware buffers hold no pixels, so a screenshot's picture goes by this side door. */
@Implements(value = Bitmap.class, callNativeMethodsByDefault = true)
public class BridgedBitmap extends ShadowNativeBitmap {
    static Bitmap screenshot;

    @Implementation(minSdk = 29)
    protected static Bitmap wrapHardwareBuffer(HardwareBuffer buffer, ColorSpace colours) {
        return screenshot;
    }
}
