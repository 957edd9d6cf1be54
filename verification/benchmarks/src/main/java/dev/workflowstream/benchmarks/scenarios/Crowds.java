package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.workflowstream.StreamOptions;
import dev.workflowstream.benchmarks.contenders.EventSource;
import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Arrivals;
import dev.workflowstream.benchmarks.harness.Check;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.ObjIntConsumer;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingConsumer;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** Many HTTP clients on one server. The chunks come from another node. */
public record Crowds(Lab lab) {

    private static final String HEAP = "512m";
    private static final int LIMIT_MILLIS = 500;

    /** A server for 10,000 followers. */
    public record Stack(String name, String heap, List<String> properties) {

        public static final Stack NETTY = new Stack("Netty", HEAP, List.of(Server.WEBFLUX));
        public static final Stack TOMCAT = new Stack(
                "Tomcat with small buffers",
                "768m",
                List.of(
                        Server.MVC,
                        "spring.profiles.active=" + Server.SMALL_BUFFERS,
                        "server.max-http-request-header-size=4KB",
                        "server.tomcat.max-http-response-header-size=2KB"));
    }

    /** One chunk for each stream in each second. */
    public void follow(Stack stack, int perStream) throws Exception {
        int followers = lab.options.scaled(10_000);
        int count = Math.max(1, followers / perStream);
        Stage stage = lab.stage();
        Ours writer = stage.node();
        Server server = new Server(stage, stack.heap, stack.properties.toArray(String[]::new));
        List<String> streams = Writing.names(Writing.newRun(), count);
        streams.forEach(stream -> writer.writer.create(stream, StreamOptions.json()));
        Arrivals arrivals = new Arrivals(count, 100, lab.options.seconds(4), lab.options.seconds(6));
        server.process.onExit(arrivals::fail);
        for (int i = 0; i < followers; i++) {
            Disposable follower = subscribe(server, streams.get(i % count), arrivals, i % count);
            stage.own(follower::dispose);
            if (i % 100 == 99) {
                Thread.sleep(50); // A crowd gathers; the storm has its own scenario.
            }
        }
        ObjIntConsumer<byte[]> send = writer.sender(streams, arrivals);
        arrivals.prime(send).run(count, send);
        String work = "%,d SSE followers on %s, %s, `-Xmx%s`, p99"
                .formatted(
                        followers, count == 1 ? "one stream" : "%,d streams".formatted(count), stack.name, stack.heap);
        lab.report.atMost(MANUAL, work, Unit.MILLIS, arrivals.millis(99), LIMIT_MILLIS);
    }

    private static Disposable subscribe(Server server, String stream, Arrivals arrivals, int number) {
        return EventSource.follow(server.port, "/streams/" + stream, arrivals.follower(number))
                .subscribe(null, arrivals::fail);
    }

    /** Clients that ask for L and then read nothing. */
    public void stalled() throws Exception {
        History history = lab.history();
        history.loadCompacted(history.l, history.m);
        int clients = lab.options.scaled(1_000);
        String request = "GET /streams/" + history.stream(history.l) + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
        List<Socket> sockets = new ArrayList<>();
        try {
            healthy("%,d clients stop reading".formatted(clients), server -> {
                for (int i = 0; i < clients; i++) {
                    Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port);
                    sockets.add(socket);
                    socket.getOutputStream().write(request.getBytes(US_ASCII));
                }
                for (Socket socket : sockets) {
                    String status = new String(socket.getInputStream().readNBytes(12), US_ASCII);
                    Assert.state(status.equals("HTTP/1.1 200"), status);
                }
            });
        } finally {
            sockets.forEach(ThrowingConsumer.of(Socket::close));
        }
    }

    /** Clients that all resume M at the same moment, and read it to its end. */
    public void storm() throws Exception {
        History history = lab.history();
        Shape shape = history.m;
        history.loadCompacted(shape);
        int clients = lab.options.scaled(2_000);
        int start = Reads.behind(shape);
        String path = "/streams/" + history.stream(shape) + "?startIndex=" + start;
        String work = "%,d clients reconnect at once, 1,900 chunks behind".formatted(clients);
        double millis = healthy(
                work,
                server -> Flux.range(0, clients)
                        .map(client -> Check.part(shape, start, shape.count() - start))
                        .flatMap(
                                check -> EventSource.follow(server.port, path, check)
                                        .doOnSuccess(end -> check.verify()),
                                clients)
                        .blockLast(Timing.PATIENCE));
        lab.report.finished("Until those clients have caught up", Unit.lower("s"), millis / 1000);
    }

    /** Reports how a follower of a live stream fares during a disturbance, and returns how long that took. */
    private double healthy(String work, ThrowingConsumer<Server> disturbance) throws Exception {
        History history = lab.history();
        try (Ours writer = history.stage.node();
                Server server = new Server(history.stage, HEAP, Server.MVC)) {
            EventSource.follow(server.port, "/streams/" + history.stream(history.m), chunk -> {})
                    .block(Timing.PATIENCE);
            String stream = Writing.newStream();
            writer.writer.create(stream, StreamOptions.json());
            Arrivals arrivals = new Arrivals(1, 100, 0, 50 * lab.options.seconds(10));
            server.process.onExit(arrivals::fail);
            Disposable follower = subscribe(server, stream, arrivals, 0);
            ObjIntConsumer<byte[]> send = writer.sender(List.of(stream), arrivals);
            arrivals.prime(send);
            Future<Double> disturbed = Timing.THREADS.submit(() -> Timing.millis(() -> disturbance.accept(server)));
            arrivals.run(50, send);
            double millis = Timing.await(disturbed);
            follower.dispose();
            lab.report.atMost(
                    MANUAL, work + ": p99 of a live follower", Unit.MILLIS, arrivals.millis(99), LIMIT_MILLIS);
            return millis;
        }
    }
}
