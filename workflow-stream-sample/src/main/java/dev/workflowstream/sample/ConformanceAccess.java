package dev.workflowstream.sample;

import dev.workflowstream.web.DurableStreamsAuthorizer;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;

/** The conformance suite sends no credentials, so its profile lets everyone do everything. Do not copy this. */
@Component
@Profile("conformance")
class ConformanceAccess implements DurableStreamsAuthorizer {

    @Override
    public boolean allows(HttpServletRequest request, String stream, Operation operation) {
        return true;
    }
}
