package dev.tapwright.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import org.junit.Test;

public class AccessTest extends OnPhone {
    private static final String PING = "GET /ping HTTP/1.1\r\nConnection: close\r\n\r\n";

    @Test
    public void onlyTheShellAndRootAreServed() throws Exception {
        for (int uid : new int[] {0, 2000}) {
            phone.socket.peerUid = uid;
            assertTrue(client.send(PING).startsWith("HTTP/1.1 200"));
        }
        for (int uid : new int[] {-1, 1000, 10_123}) {
            phone.socket.peerUid = uid;
            assertEquals("", replyOrNothing());
        }
    }

    private String replyOrNothing() throws Exception {
        try {
            return client.send(PING);
        } catch (ExecutionException reset) {
            assertTrue(reset.getCause() instanceof SocketException);
            return "";
        }
    }

    @Test
    public void theIdleTimeIsClampedAndHasADefault() throws Exception {
        assertEquals(600, client.call("hello").getInt("idle"));
        assertEquals(60, new Client(phone, -1).call("hello").getInt("idle"));
        assertEquals(3600, new Client(phone, Integer.MAX_VALUE).call("hello").getInt("idle"));
    }

    @Test
    public void aTokenLastsWhileItIsUsedAndLapsesWhenIdle() throws Exception {
        client = new Client(phone, 1);
        for (int i = 0; i < 3; i++) {
            phone.main.skip(Duration.ofSeconds(50));
            assertFalse(client.call("time").has("error"));
        }
        phone.main.skip(Duration.ofSeconds(60));
        assertEquals("unauthorized", client.call("time").getString("error"));
    }

    @Test
    public void aBroadcastWithNoTokenIsAnswered() {
        assertEquals(7702, phone.giveToken(null, null, null));
    }
}
