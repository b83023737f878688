"""adb's two protocols, and the device services behind both."""
