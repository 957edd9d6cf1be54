package dev.workflowstream;

import java.net.http.HttpClient.Version;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class NettyHttp2Test extends HttpAcceptance {

    NettyHttp2Test() {
        super(WebServer.NETTY, Version.HTTP_2);
    }
}
