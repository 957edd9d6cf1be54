package dev.workflowstream;

import java.net.http.HttpClient.Version;

class NettyTest extends HttpAcceptance {

    NettyTest() {
        super(WebServer.NETTY, Version.HTTP_1_1);
    }
}
