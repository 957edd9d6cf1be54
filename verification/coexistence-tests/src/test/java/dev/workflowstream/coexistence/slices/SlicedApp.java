package dev.workflowstream.coexistence.slices;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
class SlicedApp {}
