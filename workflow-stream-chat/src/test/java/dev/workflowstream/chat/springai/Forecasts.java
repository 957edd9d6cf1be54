package dev.workflowstream.chat.springai;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.springframework.ai.tool.annotation.Tool;

/** Tools that note their calls. */
class Forecasts {

    record Forecast(String city, int degrees) {}

    final List<String> asked = new CopyOnWriteArrayList<>();
    final CountDownLatch radarStarted = new CountDownLatch(1);
    final CountDownLatch radarMayEnd = new CountDownLatch(1);

    @Tool
    Forecast forecast(String city) {
        asked.add(city);
        return new Forecast(city, 21);
    }

    @Tool
    String radar() throws InterruptedException {
        radarStarted.countDown();
        radarMayEnd.await();
        return "clear";
    }

    @Tool
    String tides() {
        throw new IllegalStateException("password=secret");
    }

    @Tool
    String archive() throws IOException {
        throw new IOException("The disk is gone");
    }

    @Tool(returnDirect = true)
    String warning() {
        return "Storm";
    }
}
