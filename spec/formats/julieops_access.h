#pragma once

#include <span>
#include <string>

#include "spec/formats/fields.h"

// Each function reads ACLs and quotas as JulieOps creates them with its default properties, or
// warns that they are not applied.
namespace topickeeper::spec {

struct JulieopsTopic {
  const Node* node;
  std::string name;  // in full
};

// `prefix` is the start of the names of the project's topics, with its final dot.
void read_julieops_project_access(const Node& project, const std::string& prefix,
                                  std::span<const JulieopsTopic> topics, ReadContext& context,
                                  Declarations& declarations);

// The consumers and producers of topics that belong to no project.
void read_julieops_special_access(std::span<const JulieopsTopic> topics, ReadContext& context,
                                  Declarations& declarations);

void read_julieops_platform(const Node* platform, ReadContext& context, Declarations& declarations);

}  // namespace topickeeper::spec
