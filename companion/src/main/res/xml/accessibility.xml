<?xml version="1.0" encoding="utf-8"?>
<!-- isAccessibilityTool declares an aid for people with disabilities, which this is not. -->
<accessibility-service xmlns:android="http://schemas.android.com/apk/res/android"
    android:accessibilityEventTypes="typeAllMask"
    android:accessibilityFeedbackType="feedbackGeneric"
    android:accessibilityFlags="flagRetrieveInteractiveWindows|flagReportViewIds|flagIncludeNotImportantViews"
    android:canPerformGestures="true"
    android:canRetrieveWindowContent="true"
    android:canTakeScreenshot="true"
    android:description="@string/purpose"
    android:isAccessibilityTool="false"
    android:notificationTimeout="0"
    android:settingsActivity="dev.tapwright.companion.SetupActivity" />
