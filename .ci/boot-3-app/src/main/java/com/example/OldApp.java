package com.example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class OldApp {

    public static void main(String[] args) {
        SpringApplication.run(OldApp.class, args).close();
    }
}
