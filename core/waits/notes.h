#pragma once
struct notes;
