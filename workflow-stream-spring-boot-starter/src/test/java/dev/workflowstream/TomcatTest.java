package dev.workflowstream;

import org.springframework.boot.WebApplicationType;

class TomcatTest extends HttpAcceptance {

    @Override
    Apps.App start(Apps apps, String... properties) {
        return start(apps, WebApplicationType.SERVLET, Routes.class, properties);
    }
}
