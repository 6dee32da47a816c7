cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES C)

find_package(tickwell REQUIRED COMPONENTS library)

add_executable(game game.c)
target_link_libraries(game PRIVATE tickwell::library)
