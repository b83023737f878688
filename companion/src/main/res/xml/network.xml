<?xml version="1.0" encoding="utf-8"?>
<network-security-config>
    <!-- The hub's address is not known here, so the app itself asks the owner before it uses http. -->
    <base-config cleartextTrafficPermitted="true">
        <trust-anchors>
            <certificates src="system" />
            <!-- No public authority signs for a hub at home. -->
            <certificates src="user" />
        </trust-anchors>
    </base-config>
</network-security-config>
