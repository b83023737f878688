package dev.tapwright.companion.bridge;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityService.ScreenshotResult;
import android.accessibilityservice.AccessibilityService.TakeScreenshotCallback;
import android.graphics.ColorSpace;
import android.hardware.HardwareBuffer;
import android.os.SystemClock;

/** Answers requests for screenshots, with Android's limits. For the main thread only. */
final class Camera {
    private static final long INTERVAL_MS = 333;

    private final Display display;
    private long nextMs;

    Camera(Display display) {
        this.display = display;
    }

    void ofDisplay(Object callback) {
        if (SystemClock.uptimeMillis() < nextMs) {
            fail(callback, AccessibilityService.ERROR_TAKE_SCREENSHOT_INTERVAL_TIME_SHORT);
        } else {
            nextMs = SystemClock.uptimeMillis() + INTERVAL_MS;
            succeed(callback);
        }
    }

    void ofWindow(Object callback) {
        if (display.isSecure()) {
            fail(callback, AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW);
        } else {
            succeed(callback);
        }
    }

    private static void fail(Object callback, int error) {
        ((TakeScreenshotCallback) callback).onFailure(error);
    }

    private void succeed(Object callback) {
        BridgedBitmap.screenshot = display.picture();
        HardwareBuffer buffer = HardwareBuffer.create(1, 1, HardwareBuffer.RGBA_8888, 1, 0);
        ColorSpace colours = ColorSpace.get(ColorSpace.Named.SRGB);
        ((TakeScreenshotCallback) callback)
                .onSuccess(new ScreenshotResult(buffer, colours, SystemClock.uptimeMillis()));
    }
}
