"""Phones behind an Appium server or a device cloud."""
