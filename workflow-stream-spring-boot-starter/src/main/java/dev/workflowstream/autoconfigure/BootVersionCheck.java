package dev.workflowstream.autoconfigure;

import dev.workflowstream.StreamSetupException;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Stops a start on an older Boot before it fails on some missing class. So it uses only what those versions have. */
final class BootVersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        String version = SpringBootVersion.getVersion();
        if (version != null && version.matches("[123]\\..*")) {
            throw new StreamSetupException(
                    "workflow-stream needs Spring Boot 4, and this app runs on Spring Boot " + version + ".",
                    "Upgrade the app to Spring Boot 4, or remove workflow-stream from its dependencies.",
                    null);
        }
    }
}
