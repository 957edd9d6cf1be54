package dev.workflowstream.internal.http;

import jakarta.servlet.ServletResponse;
import org.apache.catalina.connector.Response;
import org.apache.catalina.connector.ResponseFacade;
import org.apache.coyote.ActionCode;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.web.util.WebUtils;

/** The Servlet API can only end a response politely, which waits for the client and looks like success. */
final class TomcatConnections {

    private TomcatConnections() {}

    /** Does nothing if the response is not Tomcat's. */
    static void drop(ServletResponse response) {
        ResponseFacade facade = WebUtils.getNativeResponse(response, ResponseFacade.class);
        if (facade != null && new DirectFieldAccessor(facade).getPropertyValue("response") instanceof Response tomcat) {
            tomcat.getCoyoteResponse().action(ActionCode.CLOSE_NOW, null);
        }
    }
}
