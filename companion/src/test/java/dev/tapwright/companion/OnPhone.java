package dev.tapwright.companion;

import android.view.View;
import java.io.IOException;
import org.junit.After;
import org.junit.Before;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** Gives each test a phone and a client of its own. */
@RunWith(RobolectricTestRunner.class)
public abstract class OnPhone {
    Phone phone;
    Client client;

    @Before
    public void start() throws IOException {
        phone = new Phone();
        client = new Client(phone);
    }

    @After
    public void stop() throws IOException {
        phone.socket.close();
    }

    void show(View content) {
        phone.widgets().setContentView(content);
        phone.main.settle();
    }
}
