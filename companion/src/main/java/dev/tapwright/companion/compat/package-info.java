/**
 * Every call that Android 8 lacks, in a class named for the API level that has it. Callers check {@code SDK_INT} first,
 * in the same method; scripts/check-companion proves both.
 */
package dev.tapwright.companion.compat;
