package dev.workflowstream.internal.http;

import java.time.Duration;
import reactor.netty.http.server.HttpServerResponse;

/** An error signal closes a connection only after its pending writes, which a stalled client never takes. */
final class NettyConnections {

    private NettyConnections() {}

    /** Returns false if the response is not Reactor Netty's. */
    static boolean drop(Object nativeResponse) {
        if (nativeResponse instanceof HttpServerResponse netty) {
            netty.withConnection(connection -> {
                var unused = connection.channel().close();
            });
            return true;
        }
        return false;
    }

    /** Netty takes the end of a response whether or not the client does, and a graceful shutdown would wait for it. */
    static void dropUnlessSentWithin(Duration patience, Object nativeResponse) {
        if (nativeResponse instanceof HttpServerResponse netty) {
            netty.withConnection(
                    connection -> connection.onTerminate().timeout(patience).subscribe(null, unsent -> drop(netty)));
        }
    }
}
