<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.workflowstream</groupId>
    <artifactId>workflow-stream-parent</artifactId>
    <version>0.3.0-SNAPSHOT</version>
  </parent>

  <artifactId>workflow-stream-bom</artifactId>
  <packaging>pom</packaging>
  <name>workflow-stream-bom</name>
  <description>Keeps the modules of workflow-stream at one version</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.workflowstream</groupId>
        <artifactId>workflow-stream-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.workflowstream</groupId>
        <artifactId>workflow-stream-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.workflowstream</groupId>
        <artifactId>workflow-stream-protocol</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.workflowstream</groupId>
        <artifactId>workflow-stream-chat</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.workflowstream</groupId>
        <artifactId>workflow-stream-test</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Publishes the list above and nothing of the parent's, which would pin the app's Boot version. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <updatePomFile>true</updatePomFile>
          <pomElements>
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
          </pomElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
