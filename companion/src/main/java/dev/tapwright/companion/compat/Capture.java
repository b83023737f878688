package dev.tapwright.companion.compat;

import android.graphics.Bitmap;

/** How a request for a screenshot ended: with a picture, or with none and Android's error code. */
public final class Capture {
    public final Bitmap picture;
    public final int error;

    Capture(Bitmap picture, int error) {
        this.picture = picture;
        this.error = error;
    }
}
