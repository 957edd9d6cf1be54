package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.benchmarks.contenders.EventSource;
import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Arrivals;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.List;
import java.util.function.ObjIntConsumer;
import reactor.core.Disposable;

/** 10,000 SSE clients on one server, ten on each stream. Another node gives each stream a chunk in each second. */
public record Followers(Lab lab) {

    private static final int ON_EACH_STREAM = 10;

    public void onNetty() throws Exception {
        follow("Netty", "512m", Server.WEBFLUX);
    }

    public void onTomcat() throws Exception {
        follow(
                "Tomcat with small buffers",
                "768m",
                Server.MVC,
                "spring.profiles.active=" + Server.SMALL_BUFFERS,
                "server.max-http-request-header-size=4KB",
                "server.tomcat.max-http-response-header-size=2KB",
                "server.tomcat.max-connections=20000",
                "server.tomcat.accept-count=4096");
    }

    private void follow(String name, String heap, String... properties) throws Exception {
        int count = lab.options.scaled(1_000);
        int followers = count * ON_EACH_STREAM;
        Stage stage = lab.stage();
        StreamWriter writer = stage.node().writer;
        Server server = new Server(stage, heap, properties);
        List<String> streams = Writing.names(Writing.newRun(), count);
        streams.forEach(stream -> writer.create(stream, StreamOptions.json()));
        Arrivals arrivals = new Arrivals(count, 100, lab.options.seconds(3), lab.options.seconds(5));
        server.process.onExit(arrivals::fail);
        for (int i = 0; i < followers; i++) {
            String path = "/streams/" + streams.get(i % count);
            Disposable follower = EventSource.follow(server.port, path, arrivals.follower(i % count))
                    .subscribe(null, arrivals::fail);
            stage.own(follower::dispose);
            if (i % 100 == 99) {
                Thread.sleep(50);
            }
        }
        ObjIntConsumer<byte[]> send = (chunk, stream) -> arrivals.watch(writer.appendAsync(streams.get(stream), chunk));
        arrivals.prime(send).run(count, send);
        String work = "p99 delay of %,d SSE followers, %s, `-Xmx%s`".formatted(followers, name, heap);
        lab.report.figure(work, Unit.MILLIS, arrivals.millis(99));
    }
}
