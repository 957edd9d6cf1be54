package dev.workflowstream.internal.http;

import jakarta.servlet.ServletResponse;
import java.io.IOException;
import org.apache.catalina.connector.Response;
import org.apache.catalina.connector.ResponseFacade;
import org.apache.coyote.ActionCode;
import org.eclipse.jetty.ee11.servlet.ServletApiResponse;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ClassUtils;
import org.springframework.web.util.WebUtils;

/** The Servlet API can only end a response politely, which waits for the client and looks like success. */
final class ServletConnections {

    private static final boolean TOMCAT = isPresent("org.apache.catalina.connector.ResponseFacade");
    private static final boolean JETTY = isPresent("org.eclipse.jetty.ee11.servlet.ServletApiResponse");

    private ServletConnections() {}

    /** Closes the connection, or resets the HTTP/2 stream. Does nothing on another container than these two. */
    static void drop(ServletResponse response) {
        if (TOMCAT) {
            Tomcat.drop(response);
        }
        if (JETTY) {
            Jetty.drop(response);
        }
    }

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, ServletConnections.class.getClassLoader());
    }

    private static final class Tomcat {

        static void drop(ServletResponse response) {
            ResponseFacade facade = WebUtils.getNativeResponse(response, ResponseFacade.class);
            if (facade != null
                    && new DirectFieldAccessor(facade).getPropertyValue("response") instanceof Response tomcat) {
                tomcat.getCoyoteResponse().action(ActionCode.CLOSE_NOW, null);
            }
        }
    }

    private static final class Jetty {

        static void drop(ServletResponse response) {
            ServletApiResponse jetty = WebUtils.getNativeResponse(response, ServletApiResponse.class);
            if (jetty != null) {
                jetty.getServletChannel().abort(new IOException("The response was cut short"));
            }
        }
    }
}
