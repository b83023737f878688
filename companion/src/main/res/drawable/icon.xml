<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="48dp"
    android:height="48dp"
    android:viewportWidth="48"
    android:viewportHeight="48">
    <path android:fillColor="#1F5F8B" android:pathData="M2,24a22,22 0,1 0,44 0a22,22 0,1 0,-44 0z" />
    <path android:pathData="M11,24a13,13 0,1 0,26 0a13,13 0,1 0,-26 0z" android:strokeColor="#FFFFFF" android:strokeWidth="2" />
    <path android:fillColor="#FFFFFF" android:pathData="M18,24a6,6 0,1 0,12 0a6,6 0,1 0,-12 0z" />
</vector>
