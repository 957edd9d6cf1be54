package dev.workflowstream;

import java.net.http.HttpClient.Version;

class TomcatTest extends HttpAcceptance {

    TomcatTest() {
        super(WebServer.TOMCAT, Version.HTTP_1_1);
    }
}
