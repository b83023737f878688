"""The driver that needs nothing on the phone but adb."""
