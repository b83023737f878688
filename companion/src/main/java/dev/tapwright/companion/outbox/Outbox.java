package dev.tapwright.companion.outbox;

import android.content.Context;
import android.database.sqlite.SQLiteDatabase;
import android.database.sqlite.SQLiteDatabaseCorruptException;
import android.database.sqlite.SQLiteException;
import android.provider.Settings;
import android.util.Log;
import java.io.File;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** What one hub has yet to be told, on disk. There is no file until it is used. */
public final class Outbox {
    private final Context app;
    private final File file;
    private volatile Runnable observer = () -> {};
    private Store store;
    private long boot;
    private long unwritten;
    private boolean erased;

    public Outbox(Context app) {
        this.app = app;
        file = new File(app.getNoBackupFilesDir(), "outbox.db");
    }

    /** It is told after each append, in place of the observer before it. */
    public void observe(Runnable next) {
        observer = next;
    }

    /** Returns whether they are on disk. If not, they count as dropped. */
    public boolean append(List<Entry> entries) {
        boolean written = write(entries);
        observer.run();
        return written;
    }

    private synchronized boolean write(List<Entry> entries) {
        if (erased) {
            return false;
        }
        try {
            return use(open -> {
                open.append(entries, boot, unwritten);
                unwritten = 0;
                return true;
            });
        } catch (SQLiteException full) {
            Log.w("Tapwright", "The outbox could not be written", full);
            unwritten += entries.size();
            return false;
        }
    }

    public synchronized boolean isEmpty() {
        return erased || (store == null && !file.exists()) || use(Store::isEmpty);
    }

    /** Null once it is erased. */
    public synchronized Batch oldest(int most) {
        return erased ? null : use(open -> open.oldest(most, boot, unwritten));
    }

    /** Deletes what the hub has of the batch. */
    public void acknowledge(Batch sent, long seq) {
        remove(sent, Math.min(seq, sent.lastSeq()), false);
    }

    /** Gives up on a batch that the hub cannot take. */
    public void drop(Batch refused) {
        remove(refused, refused.lastSeq(), true);
    }

    private synchronized void remove(Batch batch, long seq, boolean lost) {
        if (erased || seq <= 0) {
            return;
        }
        use(open -> {
            // The numbering may have started again since the batch was read.
            if (open.id.equals(batch.outbox)) {
                if (lost) {
                    open.drop(seq);
                } else {
                    open.acknowledge(seq);
                }
            }
            return null;
        });
    }

    /** For good, so that a write which is under way cannot reach the next hub. */
    public synchronized void erase() {
        erased = true;
        close();
        SQLiteDatabase.deleteDatabase(file);
    }

    private <T> T use(Function<Store, T> work) {
        try {
            return attempt(work);
        } catch (SQLiteDatabaseCorruptException damaged) {
            Log.w("Tapwright", "The outbox is unreadable, and starts again under a new id", damaged);
            SQLiteDatabase.deleteDatabase(file);
            return attempt(work);
        }
    }

    private <T> T attempt(Function<Store, T> work) {
        try {
            if (store == null) {
                boot = boot == 0 ? bootNumber() : boot;
                store = new Store(file);
            }
            return work.apply(store);
        } catch (RuntimeException failed) {
            close();
            throw failed;
        }
    }

    /** Where Android keeps no count, each process passes for a boot of its own. */
    private long bootNumber() {
        int counted = Settings.Global.getInt(app.getContentResolver(), Settings.Global.BOOT_COUNT, 0);
        return counted > 0 ? counted : ThreadLocalRandom.current().nextLong(Long.MIN_VALUE, 0);
    }

    private void close() {
        if (store != null) {
            store.close();
            store = null;
        }
    }
}
