package dev.workflowstream.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A TCP proxy between two loopback ports that misbehaves on demand. A connection that has lost a byte never carries
 * another, except for {@link #dropAnswers}. Markers are looked for in single reads, so they suit small, unencrypted
 * messages. Any thread may call.
 */
public final class FaultProxy implements AutoCloseable {

    /** When the connection that carries a marker is cut. */
    public enum Cut {
        /** The marker is in a request, which the server never gets. */
        BEFORE_REQUEST,
        /** The marker is in a request, which the server gets as the connection closes. */
        AFTER_REQUEST,
        /** The marker is in a request, which the server answers; the answer is lost. */
        BEFORE_ITS_ANSWER,
        /** The marker is in an answer, which the client never gets. */
        BEFORE_ANSWER
    }

    private record Trap(Cut cut, String marker, ByteBuffer lastWords, CompletableFuture<Boolean> sprung) {}

    private record Drop(String marker, AtomicInteger count) {}

    private final ServerSocket entrance;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Trap> trap = new AtomicReference<>();
    private final AtomicInteger accepted = new AtomicInteger();
    private volatile @Nullable Drop drop;
    private volatile CompletableFuture<Boolean> resumed = CompletableFuture.completedFuture(true);
    private volatile int target;
    private boolean swallowing;

    public FaultProxy(int target) {
        this.target = target;
        try {
            entrance = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.execute(this::accept);
    }

    public int port() {
        return entrance.getLocalPort();
    }

    /** How many connections clients have made. */
    public int accepted() {
        return accepted.get();
    }

    /** Every connection, open or new, goes silent for good, and neither side is told. */
    public synchronized void swallow() {
        swallowing = true;
        links.forEach(link -> link.silent = true);
    }

    /** New connections work, and lead to this port. */
    public synchronized void routeTo(int port) {
        target = port;
        swallowing = false;
    }

    /** Holds back every byte until the result is completed, and loses none. */
    public CompletableFuture<Boolean> pause() {
        CompletableFuture<Boolean> next = new CompletableFuture<>();
        resumed = next;
        return next;
    }

    /** Closes every open connection. */
    public void cutAll() {
        links.forEach(Link::close);
    }

    /** Cuts the next connection that carries a marker, and then completes the result. Replaces an earlier order. */
    public CompletableFuture<Boolean> cut(Cut cut, String marker) {
        return set(cut, marker, ByteBuffer.allocate(0));
    }

    /** Like {@link Cut#BEFORE_ITS_ANSWER}, but the client is first sent an error, as a pooler would send its own. */
    public CompletableFuture<Boolean> cutWithError(String marker, String severity, String sqlState) {
        byte[] fields = ("S" + severity + "\0C" + sqlState + "\0Mthe pooler gave up\0\0").getBytes(ISO_8859_1);
        return set(
                Cut.BEFORE_ITS_ANSWER,
                marker,
                ByteBuffer.allocate(5 + fields.length)
                        .put((byte) 'E')
                        .putInt(4 + fields.length)
                        .put(fields));
    }

    private CompletableFuture<Boolean> set(Cut cut, String marker, ByteBuffer lastWords) {
        Trap next = new Trap(cut, marker, lastWords, new CompletableFuture<>());
        trap.set(next);
        return next.sprung();
    }

    /** From now on leaves out, and counts, whatever the server sends with this marker. */
    public AtomicInteger dropAnswers(String marker) {
        Drop next = new Drop(marker, new AtomicInteger());
        drop = next;
        return next.count();
    }

    /** Ends {@link #dropAnswers}. */
    public void keepAnswers() {
        drop = null;
    }

    @Override
    public void close() {
        closeQuietly(entrance);
        threads.shutdown();
        resumed.complete(true);
        cutAll();
    }

    private void accept() {
        try {
            while (true) {
                Link link = new Link(entrance.accept());
                accepted.incrementAndGet();
                synchronized (this) {
                    link.silent = swallowing;
                    links.add(link);
                }
                threads.execute(link::open);
            }
        } catch (IOException | RuntimeException closed) {
            cutAll();
        }
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // It is of no more use either way.
        }
    }

    private final class Link {

        private final Socket client;
        private final Socket server = new Socket();
        private volatile boolean silent;
        private volatile @Nullable Trap awaitingAnswer;

        Link(Socket client) {
            this.client = client;
        }

        void open() {
            try {
                if (!silent) {
                    client.setTcpNoDelay(true);
                    server.setTcpNoDelay(true);
                    server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target));
                    threads.execute(() -> carry(server, client, false));
                    carry(client, server, true);
                }
            } catch (IOException | RuntimeException e) {
                close();
            }
        }

        private void carry(Socket from, Socket to, boolean request) {
            byte[] buffer = new byte[65536];
            try {
                for (int size; (size = from.getInputStream().read(buffer)) > 0; ) {
                    resumed.join();
                    if (silent || (!request && isDropped(buffer, size))) {
                        continue;
                    }
                    Trap sprung = !request && awaitingAnswer != null ? awaitingAnswer : spring(buffer, size, request);
                    if (sprung != null && request && sprung.cut() == Cut.BEFORE_ITS_ANSWER) {
                        awaitingAnswer = sprung;
                        sprung = null;
                    }
                    if (sprung != null && sprung.cut() == Cut.AFTER_REQUEST) {
                        silent = true; // Or a quick answer could get through before the close.
                    }
                    if (sprung == null || sprung.cut() == Cut.AFTER_REQUEST) {
                        to.getOutputStream().write(buffer, 0, size);
                    }
                    if (sprung != null) {
                        client.getOutputStream().write(sprung.lastWords().array());
                        close();
                        sprung.sprung().complete(true);
                    }
                }
            } catch (IOException e) {
                // One side has gone, which the other learns below.
            }
            if (!silent) {
                close();
            }
        }

        private @Nullable Trap spring(byte[] buffer, int size, boolean request) {
            Trap set = trap.get();
            return set != null
                            && request != (set.cut() == Cut.BEFORE_ANSWER)
                            && contains(buffer, size, set.marker())
                            && trap.compareAndSet(set, null)
                    ? set
                    : null;
        }

        private boolean isDropped(byte[] buffer, int size) {
            Drop set = drop;
            return set != null
                    && contains(buffer, size, set.marker())
                    && set.count().incrementAndGet() > 0;
        }

        private static boolean contains(byte[] buffer, int size, String marker) {
            return new String(buffer, 0, size, ISO_8859_1).contains(marker);
        }

        void close() {
            links.remove(this);
            closeQuietly(client);
            closeQuietly(server);
        }
    }
}
