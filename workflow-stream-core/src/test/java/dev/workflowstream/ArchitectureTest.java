package dev.workflowstream;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import dev.workflowstream.spi.Postgres;

@AnalyzeClasses(packages = "dev.workflowstream", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {

    /** Reading and writing meet only in the node, so no stage of a chunk's way calls back into an earlier one. */
    @ArchTest
    static final ArchRule packagesDependOneWay = layeredArchitecture()
            .consideringOnlyDependenciesInLayers()
            .layer("api")
            .definedBy("dev.workflowstream")
            .layer("support")
            .definedBy("..internal.support")
            .layer("spi")
            .definedBy(resideInAPackage("dev.workflowstream.spi").and(not(belongToAnyOf(Postgres.class))))
            .layer("storage")
            .definedBy("..internal.storage")
            .layer("hints")
            .definedBy("..internal.hints")
            .layer("reading")
            .definedBy("..internal.reading")
            .layer("writing")
            .definedBy("..internal.writing")
            .layer("input")
            .definedBy("..internal.input")
            .layer("producing")
            .definedBy("..internal.producing")
            .layer("upkeep")
            .definedBy("..internal.upkeep")
            .layer("node")
            .definedBy("..internal.node")
            .layer("postgres")
            .definedBy(resideInAPackage("dev.workflowstream.postgres").or(belongToAnyOf(Postgres.class)))
            .whereLayer("api")
            .mayNotAccessAnyLayer()
            .whereLayer("support")
            .mayOnlyAccessLayers("api")
            .whereLayer("spi")
            .mayOnlyAccessLayers("api", "support")
            .whereLayer("storage")
            .mayOnlyAccessLayers("api", "support", "spi")
            .whereLayer("hints")
            .mayOnlyAccessLayers("api", "support", "spi", "storage")
            .whereLayer("reading")
            .mayOnlyAccessLayers("api", "support", "spi", "storage", "hints")
            .whereLayer("writing")
            .mayOnlyAccessLayers("api", "support", "spi", "storage")
            .whereLayer("input")
            .mayOnlyAccessLayers("api", "support", "spi")
            .whereLayer("producing")
            .mayOnlyAccessLayers("api", "support", "spi", "storage", "writing", "input")
            .whereLayer("upkeep")
            .mayOnlyAccessLayers("api", "support", "spi", "storage")
            .whereLayer("node")
            .mayOnlyBeAccessedByLayers("postgres");

    /** The annotations on the settings are only for binding, and are ignored where Boot is absent. */
    @ArchTest
    static final ArchRule coreRunsWithoutBoot = noClasses()
            .that()
            .resideOutsideOfPackage("..testing")
            .and()
            .doNotBelongToAnyOf(StreamSettings.class)
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("org.springframework.boot..", "com.zaxxer..");
}
