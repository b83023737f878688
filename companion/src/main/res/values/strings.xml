<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="name">Tapwright</string>
    <string name="purpose">Lets a computer that you have allowed to debug this phone, or a hub that it is paired with, read the screen, tap and type.</string>
</resources>
