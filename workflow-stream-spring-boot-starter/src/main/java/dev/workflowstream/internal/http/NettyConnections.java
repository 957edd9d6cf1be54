package dev.workflowstream.internal.http;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.netty.http.server.HttpServerResponse;

/** An error signal closes a connection only after its pending writes, which a stalled client never takes. */
final class NettyConnections {

    private NettyConnections() {}

    /** Returns false if the response is not Reactor Netty's. */
    static boolean drop(ServerHttpResponse response) {
        if (nativeOf(response) instanceof HttpServerResponse netty) {
            netty.withConnection(connection -> {
                var unused = connection.channel().close();
            });
            return true;
        }
        return false;
    }

    /** Netty takes the end of a response whether or not the client does, and a graceful shutdown would wait for it. */
    static void dropUnlessSentWithin(Duration patience, ServerHttpResponse response) {
        if (nativeOf(response) instanceof HttpServerResponse netty) {
            netty.withConnection(
                    connection -> connection.onTerminate().timeout(patience).subscribe(null, unsent -> drop(response)));
        }
    }

    /** Not every response has a native one to ask for. */
    private static @Nullable Object nativeOf(ServerHttpResponse response) {
        return response.bufferFactory() instanceof NettyDataBufferFactory
                ? ServerHttpResponseDecorator.getNativeResponse(response)
                : null;
    }
}
